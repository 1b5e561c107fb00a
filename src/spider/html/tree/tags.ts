// The kinds of element that the HTML standard's parsing and rendering sections tell apart.
const set = (...lists: string[]): ReadonlySet<string> => new Set(lists.join(' ').split(' '));

const headings = 'h1 h2 h3 h4 h5 h6';
const tableParts = 'caption colgroup col tbody thead tfoot tr td th';
const scopes = 'applet caption html marquee object table td template th';
const integrationPoints = 'foreignobject desc title mi mo mn ms mtext annotation-xml';
const formatting = 'a b big code em font i nobr s small strike strong tt u';
const rawText = 'script style iframe xmp noembed noframes plaintext';
const empty = 'area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr';
const blocks =
  'address article aside blockquote center details dialog dir div dl dd dt fieldset figcaption figure footer form ' +
  `header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp ${headings}`;
const structure = 'body button frameset head noscript select textarea title';
const others =
  'abbr audio bdi bdo canvas cite data datalist del dfn ins kbd label legend map mark math meter optgroup option ' +
  'output picture progress q rp rt ruby samp slot span sub sup svg time var video';

export const HEADINGS = set(headings);
export const TABLE_PARTS = set(tableParts);
export const VOID = set(empty);
/** Their content is text, with no character references. */
export const RAW_TEXT = set(rawText);
/** Their content is text, with character references. */
export const ESCAPABLE_TEXT = set('textarea title');
export const FORMATTING = set(formatting);
/** Each ends an open paragraph. */
export const BLOCKS = set(blocks);
/** An end tag inside one of these cannot close anything outside it. */
export const SCOPES = set(scopes);
/** The end tag of an inline element cannot close one of these. */
export const SPECIAL = set(blocks, scopes, tableParts, rawText, structure);
/** The start tag of each of these may be ignored, renamed, or end something other than a paragraph or a heading. */
export const WITH_OWN_RULES = set(
  'a body button dd dt form frame frameset head html image input li nobr optgroup option rp rt select table textarea',
  tableParts,
);
export const HEAD_CONTENT = set('base basefont bgsound link meta noframes noscript script style template title');
export const CONTROLS = set('button input select textarea');
/** Their end tags may be left out. */
export const SELF_ENDING = set('dd dt li optgroup option p rb rp rt rtc');
/** Inside SVG or MathML, these hold HTML again. */
export const INTEGRATION_POINTS = set(integrationPoints);
/** These end an unclosed SVG or MathML element. */
export const LEAVES_FOREIGN = set(
  'b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr ol p pre ruby',
  `s small span strike strong sub sup table tt u ul var ${headings}`,
);
/** Words on either side of these are apart on the screen. */
export const SEPARATING = set(blocks, tableParts, 'br option legend title');
export const UNSEEN = set('script style template iframe noembed noframes');
export const HTML_ELEMENTS = set(blocks, scopes, tableParts, formatting, rawText, empty, structure, others);
