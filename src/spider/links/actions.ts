// Tells a link that acts, such as "Edit" or "Add to cart", from one that leads to a page. A verb in a slug or a title
// is never enough: it must stand where a program reads it, or something else on the link must agree.
import { attempt } from '../../util/errors.ts';
import { attributeOf, type Node } from '../html/tree/node.ts';
import { hasRel } from './referrer-policy.ts';

export interface LinkOnPage {
  url: string;
  /** The address of the page that holds it. */
  from: string;
  element?: Node;
  /** What a visitor reads on it. */
  label(this: void): string;
  /** Whether most of the page's links have this parameter, as they do a session's token. */
  isUsual(parameter: string): boolean;
  /** Whether several of the page's links end in this segment, as the buttons of a list do. */
  isRepeated(segment: string): boolean;
}

const either = (list: string): string => `(?:${list.trim().split(/\s+/).join('|')})`;

/** These mean the same wherever they stand alone. All verbs are matched against letters only, in lower case. */
const ACCOUNT_VERBS = either(`
  log(?:in|on|out|off) sign(?:in|on|out|off|up) (?:un)?subscribe (?:lost|forgot|reset)password
  addto(?:cart|basket|bag|wishlist|compare|favou?rites?) (?:up|down)vote replyto(?:com|comment)?
  anmelden abmelden (?:de)?connexion`);
const CHANGING_VERBS = either(`
  edit delete del remove destroy reply vote revert rollback restore purge undo unlock register checkout
  un(?:watch|follow|like|publish) mark(?:all)?(?:as)?read bearbeiten loe?schen antworten modifier supprimer editar eliminar borrar`);
/** As often the name of a page as something to do to it. */
const DOUBTFUL_VERBS = either(`
  add new create update save like dislike follow watch rate flag report quote lock move publish approve hide
  fav(?:ou?rite)? bookmark clear empty cancel upload thanks? notify`);
const OBJECTS = either(`
  post reply comment item page topic thread user account entry article product message msg cart basket wishlist
  photo image file attachment tag row record up down this id`);

const compound = (verbs: string): RegExp =>
  new RegExp(`^(?:wp|do|new|my|special|${OBJECTS}){0,2}(${verbs})(?:from|to)?${OBJECTS}{0,2}(?:form|php)?$`);
const [ACCOUNT, CHANGING, DOUBTFUL] = [ACCOUNT_VERBS, CHANGING_VERBS, DOUBTFUL_VERBS].map(compound) as [
  RegExp,
  RegExp,
  RegExp,
];
const ANY_VERB = new RegExp(`${ACCOUNT_VERBS}|${CHANGING_VERBS}|${DOUBTFUL_VERBS}`);
const IS_OBJECT = new RegExp(`^${OBJECTS}$`);
/** "Watch" and "Report" lead to a film and a document as often as not. */
const NOUN = /^(?:watch|report|quote|new|update)$/;
const BEGINS_WITH_VERB = new RegExp(`^(?:${ANY_VERB.source})$`);

/** The parameters by which programs are told what to do, and the values that only ask to be shown something. */
const COMMAND = /^(?:\w+[-_])?(?:[a-z]{0,2}action|aktion|act|do|op|cmd|command|task|mode|func|function|method|route)$/;
const SHOWING = new RegExp(
  `^(?:\\d*|new|top|hot|latest|popular|cat|.*${either(`
    view show list display read browse page index map galler album detail search categor article image photo
    pic news archive forum topic thread home grid more all get fetch download print
    next prev older newer large full zoom original portfolio product profile`)}.*)$`,
);
const NONCE = /^_*(?:\w*nonce|\w*[cx]srf\w*|sectok|sesskey|form_?key|authenticity_?token|security_?token)$/;
const SCRIPT = /\.(?:php\d?|aspx?|ashx|jspx?|cfm|cgi|pl|py|do|action)$/;
/** The segment after one of these, or after a date, is a name that somebody chose. So is all that is in a manual. */
const BEFORE_NAME = /\/(?:tags?|categor(?:y|ies)|topics?|labels?|search|wiki|\d{4}(?:\/\d\d?)+)\/$/;
const MANUAL = /\/(?:docs?|documentation|reference|manual|help|glossary)\//;
const ACCOUNT_LABEL = /^(?:log ?(?:in|out|off)|sign ?(?:in|out|up)|add to (?:cart|basket|bag|wish ?list))$/;
const LEAVING_LABEL = /^(?:log|sign) ?(?:out|off)$/;
const LEAVING_WORDS = /\b(?:log|sign) ?(?:out|off)\b/;
const POSTING_LABEL = /^(?:post (?:a )?reply|edit this page)$/;
const CART = /(?:^|[^a-z])(?:cart|basket|wishlist)(?![a-z])/;
/** Their values are words that somebody chose. */
const NAMING = /^(?:[qs]|id|query|search|tags?|cat(?:egory)?|title|name|keywords?|label|topic)$/;
/** What a visitor is asked for by a poll or a row of stars, and a script that takes it. */
const VERDICT = /^(?:answer|choice|option|stars?|rating|score)(?:_?id)?$/;
const BALLOT = /\/(?:poll|vote|rate)(?:\.\w+|\/\d+)?\/?$/;
const ACCOUNT_FOLDER = /^\/$|\/(?:auth|accounts?|users?|sessions?)\/$/;
const METHODS = ['data-method', 'data-turbo-method'];
const CONFIRMS = ['data-confirm', 'data-turbo-confirm', 'hx-post', 'hx-put', 'hx-patch', 'hx-delete'];
const SCRIPTED = ['data-', 'hx-'];

const lettersOf = (text: string): string => text.replace(/[^a-z]+/g, '');

/** The word that shows that a link acts, or undefined for one that leads to a page. */
export function actionOf(link: LinkOnPage): string | undefined {
  const { url, element } = link;
  const method = element && methodOf(element);
  if (method) return method;
  // A route counts as more of the path.
  const target = url.slice(url.indexOf('/', 'https://'.length)).replace(/#!?/, '/');
  const text = (target.includes('%') ? (attempt(() => decodeURI(target)) ?? target) : target).toLowerCase();
  const isNofollow = element !== undefined && hasRel(element, 'nofollow');
  const mark = text.indexOf('?');
  if (mark < 0 && !isNofollow && !SCRIPT.test(text) && !ANY_VERB.test(lettersOf(text))) return undefined;

  const path = mark < 0 ? text : text.slice(0, mark);
  // Older programs part their parameters with semicolons.
  const parameters = mark < 0 ? [] : [...new URLSearchParams(text.slice(mark + 1).replaceAll(';', '&'))];
  const label = link.label().toLowerCase();
  const words = label.match(/\p{L}+/gu) ?? [];
  const signs: Signs = {
    isNofollow,
    isControl: isNofollow || (element !== undefined && isButton(element)),
    label,
    words,
    verbInLabel: verbIn(words),
    hasQuery: parameters.length > 0,
    isOfCart: CART.test(text),
  };
  return (
    actionInQuery(link, parameters, signs) ??
    verdictIn(path, parameters, signs) ??
    actionInPath(path, link, signs) ??
    actionInLabel(path, signs)
  );
}

/** For a link whose page is not at hand, or whose label says nothing. It takes only the plainest signs. */
export function actsByAddress(url: string, element?: Node): string | undefined {
  const label = (): string => 'A label that is too long to be a command';
  return (
    (element && methodOf(element)) ??
    (url.includes('?') ? actionOf({ url, from: '', label, isUsual: () => true, isRepeated: () => false }) : undefined)
  );
}

interface Signs {
  isNofollow: boolean;
  /** It is marked as something other than an ordinary link. */
  isControl: boolean;
  label: string;
  /** Of its label. */
  words: string[];
  verbInLabel: string | undefined;
  hasQuery: boolean;
  /** Its address names a cart, beside which "add" is no page's name. */
  isOfCart: boolean;
}

function methodOf(element: Node): string | undefined {
  if (!element.tree.mayHaveAttribute(element.attributes, SCRIPTED)) return undefined;
  const method = METHODS.map((name) => attributeOf(element, name)).find((value) => value && !/^get$/i.test(value));
  return method?.toLowerCase().slice(0, 10) ?? CONFIRMS.find((name) => attributeOf(element, name) !== undefined);
}

function isButton(element: Node): boolean {
  return attributeOf(element, 'role') === 'button' || /\bconfirm\(/.test(attributeOf(element, 'onclick') ?? '');
}

/** The verb of a label that is a short command, such as "Reply" or "Edit this page". */
function verbIn(words: readonly string[]): string | undefined {
  if (words.length > 4) return undefined;
  // As in "Del Shannon". The short form is a command only with nothing after it but its object.
  if (words[0] === 'del' && !CHANGING.test(words.join(''))) return undefined;
  return [3, 2, 1].map((count) => words.slice(0, count).join('')).find((start) => BEGINS_WITH_VERB.test(start));
}

function actionInQuery(link: LinkOnPage, parameters: [string, string][], signs: Signs): string | undefined {
  const isBackedUp = signs.isControl || signs.isOfCart || signs.verbInLabel !== undefined;
  const hasId = parameters.some(([, value]) => /^\d[\d.]*$/.test(value));
  const label = signs.words.join('');
  const ordered = (ACCOUNT.exec(label) ?? CHANGING.exec(label))?.[1];
  const hasRecord = parameters.some(([name, value]) => name.endsWith('id') && /^\d+$/.test(value));
  const isTerseCommand = ordered !== undefined || (label.length <= 1 && !/\d/.test(signs.label));
  const verbOf = (text: string): string | undefined => {
    const letters = lettersOf(text);
    return (ACCOUNT.exec(letters) ?? CHANGING.exec(letters) ?? (isBackedUp ? DOUBTFUL.exec(letters) : null))?.[1];
  };
  for (const [name, value] of parameters) {
    if (NONCE.test(name) && !link.isUsual(name)) return name;
    // What the page's own address has too, as its pager does, has been done already.
    if (link.from.toLowerCase().includes(`${name}=${value}`) && value !== '') continue;
    // `?reply=7` and `?new=1` may well choose what is shown.
    const named = verbOf(name);
    if (
      named &&
      (isBackedUp || lettersOf(name) !== 'reply') &&
      !isFilter(named, signs) &&
      !isChoice(named, value, signs) &&
      !isTitle(named, value, signs)
    )
      return named;
    if (COMMAND.test(name)) {
      const verb = verbOf(value) ?? verbOf(value.split(/[/.:]/).at(-1)!) ?? verbOf(value.split(/[-_]/)[0]!);
      if (verb && !isFilter(verb, signs)) return verb;
      if (hasId && /^buy[-_]?(?:now)?$/.test(value)) return 'buy';
      const isMarked = signs.isNofollow || (hasId && ordered !== undefined);
      if (isMarked && !SHOWING.test(value)) return `${name}=${value}`.slice(0, 40);
    } else if (hasId && value === ordered && !NAMING.test(name)) {
      // A command may go by any name, as in `?a=delete&id=4`.
      return ordered;
    } else if (hasRecord && !NAMING.test(name) && CHANGING.test(value) && (name.length <= 2 || isTerseCommand)) {
      // Or by an initial, and then its label may be a cross or another word for it.
      return value;
    } else if (value.includes('/') && !value.includes('//') && signs.verbInLabel) {
      // Some programs take their path in a parameter.
      const verb = actionInPath(`/${value}`, link, signs);
      if (verb) return verb;
    }
  }
  return undefined;
}

/** `?poll=3` shows a poll and `?stars=5` filters hotels, but an answer that is sent to a ballot is counted. */
function verdictIn(path: string, parameters: [string, string][], { verbInLabel }: Signs): string | undefined {
  const isBallot = BALLOT.test(path) || verbInLabel === 'vote' || verbInLabel === 'rate';
  return isBallot ? parameters.find(([name, value]) => VERDICT.test(name) && value !== '')?.[0] : undefined;
}

/** Whether the label takes a parameter's name for a noun, as "Election 2019", "The summer edit" and "Report 4" do. */
function isTitle(verb: string, value: string, { isControl, label, words, verbInLabel }: Signs): boolean {
  if (isControl) return false;
  if (NOUN.test(verb)) return /^\p{L}+ (?:no\.? ?|#)?\d+$/u.test(label) && verbInLabel === verb;
  if (verb === 'vote')
    return /^(?:19|20)\d\d$/.test(value) && label.includes(value) && (!verbInLabel || words.length === 1);
  return verb === 'edit' && !verbInLabel && /^\D+$/.test(value) && words.join('').endsWith(`${lettersOf(value)}edit`);
}

/** Shops mark their filters nofollow too. */
function isFilter(verb: string, { words }: Signs): boolean {
  return verb === 'new' && !/^new (?:post|topic|thread|reply|page)/.test(words.join(' '));
}

/** Whether a parameter that is named like a verb only chooses what is shown, as `?flag=de` and `?report=4` do. */
function isChoice(verb: string, value: string, { isControl, isOfCart, verbInLabel, words }: Signs): boolean {
  if (isOfCart || !DOUBTFUL.test(verb) || (verbInLabel !== undefined && !DOUBTFUL.test(verbInLabel))) return false;
  if (NOUN.test(verb) && !isControl && words.length > 1) return true;
  return !/^(?:|.*\d.*|true|yes|on|off|up|down)$/.test(value) && !IS_OBJECT.test(value);
}

function actionInPath(path: string, link: LinkOnPage, signs: Signs): string | undefined {
  const { from } = link;
  const { isControl, words, verbInLabel, hasQuery } = signs;
  const segments = path.split('/').filter(Boolean);
  const hasId = hasQuery || segments.some((segment) => /^\d+$|^[\da-f-]{16,}$/.test(segment));
  for (const [at, segment] of segments.entries()) {
    if (!ANY_VERB.test(lettersOf(segment))) continue;
    const before = ['', ...segments.slice(0, at), ''].join('/');
    if (BEFORE_NAME.test(before) || (MANUAL.test(before) && !hasId && !isOwnPath(before, from))) continue;
    const name = segment.split(';')[0]!;
    // As in /vote-2020, which is an event.
    if (/[a-z][-_](?:19|20)\d\d(?:\.html?)?$/.test(name) && !isControl) continue;
    // What is somebody's own is a thing.
    if (/^my-(?:edit|vote|reply)$/.test(name) && !isControl && !verbInLabel) continue;
    const isScript = SCRIPT.test(name);
    const letters = lettersOf(name.replace(SCRIPT, '').replace(/\.html?$/, ''));
    const isLast = at === segments.length - 1;
    // It has something to act on: an id, a name that follows it, or the page that holds the link.
    const isNamed = verbInLabel !== undefined && (!isLast || (at > 1 && link.isRepeated(segment)));
    const hasObject = isScript || hasId || isOwnPath(before, from) || isNamed;
    const isTerse = words.length <= 2 || verbInLabel !== undefined;

    const account = ACCOUNT.exec(letters)?.[1];
    if (account && (isControl || (isLast && hasQuery) || (isTerse && (isLast || hasObject)))) return account;
    const isLeaving = isLast && LEAVING_LABEL.test(letters);
    if (isLeaving && (ACCOUNT_FOLDER.test(before) || LEAVING_WORDS.test(words.join(' ')))) return account;
    if (account === 'unsubscribe' && /\d/.test(segments[at + 1] ?? '')) return account;
    const changing = CHANGING.exec(letters)?.[1];
    // Whatever its label says, this is too grave to try.
    if (/^(?:delete|destroy)$/.test(changing ?? '') && isLast && hasId) return changing;
    // One id says where and the other what, so the label is a tag's or an answer's. A reply's is its permalink.
    const isBetweenIds = [at - 1, at + 1].every((beside) => /^\d+$/.test(segments[beside] ?? ''));
    if (changing && changing !== 'reply' && isBetweenIds) return changing;
    if (changing && LEAVING_LABEL.test(words.join(' '))) return changing;
    const isCommand = verbInLabel !== undefined || words.length === 0 || (isTerse && isLast && at > 0);
    if (changing && (isControl || (isScript && isTerse) || (hasObject && isCommand))) return changing;
    if (changing && /^(?:register|checkout)$/.test(changing) && isLast && verbInLabel) return changing;
    const doubtful = DOUBTFUL.exec(letters)?.[1];
    const isAgreed = verbInLabel?.startsWith(doubtful ?? '') && (words.length > 1 || at > 1 || isControl);
    const isNoun = NOUN.test(doubtful ?? '') && !isControl;
    const isOnCart = /\/(?:cart|basket|wishlist)\/$/.test(before) || /cart|basket|wishlist/.test(letters);
    if (doubtful && ((isOnCart && (hasObject || !isLast)) || (hasObject && isAgreed && !isNoun))) return doubtful;
  }
  return undefined;
}

function isOwnPath(path: string, page: string): boolean {
  return path !== '/' && `${URL.parse(page)?.pathname.toLowerCase().replace(/\/$/, '')}/` === path;
}

function actionInLabel(path: string, { isControl, words, hasQuery }: Signs): string | undefined {
  const label = words.join(' ');
  if (hasQuery && (ACCOUNT_LABEL.test(label) || POSTING_LABEL.test(label))) return label;
  if (/\/(?:edit|reply)(?:\/|$)/.test(path) && POSTING_LABEL.test(label)) return label;
  if (SCRIPT.test(path) && LEAVING_LABEL.test(label)) return label;
  const letters = words.join('');
  return isControl ? (ACCOUNT.exec(letters) ?? CHANGING.exec(letters))?.[1] : undefined;
}
