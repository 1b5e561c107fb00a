import { selectCss } from '../select/css.ts';
import { attributeOf, childrenOf, contains, elementsWith, hasAttribute, stringValue, type Node } from '../tree/node.ts';
import { collapseSpace } from '../tree/write-out.ts';

/** A box, a radio button or an option. */
export interface Choice {
  value: string;
  label: string;
  chosen: boolean;
  disabled: boolean;
}

export interface Control {
  element: Node;
  name: string;
  /** An input's type, or `select` or `textarea`. */
  type: string;
  value: string;
  disabled: boolean;
  /** What can be picked, for a box, a radio button or a select. */
  choices?: Choice[];
}

function nearest(node: Node, isWanted: (ancestor: Node) => boolean): Node | undefined {
  let ancestor = node.parent;
  while (ancestor && !isWanted(ancestor)) ancestor = ancestor.parent;
  return ancestor;
}

export function ownerOf(control: Node): Node | undefined {
  const owner = control.tree.formOwners.get(control.index);
  return owner ? control.tree.nodeAt(owner) : nearest(control, ({ name }) => name === 'form');
}

function isDisabled(control: Node): boolean {
  const disables = (ancestor: Node): boolean => {
    if (ancestor.name !== 'fieldset' || !hasAttribute(ancestor, 'disabled')) return false;
    const legend = childrenOf(ancestor).find(({ name }) => name === 'legend');
    return !legend || !contains(legend, control);
  };
  return hasAttribute(control, 'disabled') || nearest(control, disables) !== undefined;
}

function typeOf(element: Node): string {
  const type = attributeOf(element, 'type')?.toLowerCase();
  if (element.name === 'button') return type === 'reset' || type === 'button' ? type : 'submit';
  return element.name === 'input' ? (type ?? 'text') : element.name;
}

function optionsOf(select: Node): Choice[] {
  const options = selectCss(select, 'option').map((option) => {
    const label = collapseSpace(stringValue(option));
    const group = option.parent!;
    return {
      value: attributeOf(option, 'value') ?? label,
      label,
      chosen: hasAttribute(option, 'selected'),
      disabled: hasAttribute(option, 'disabled') || (group.name === 'optgroup' && hasAttribute(group, 'disabled')),
    };
  });
  if (hasAttribute(select, 'multiple')) return options;
  const isDropDown = !(Number(attributeOf(select, 'size')) > 1);
  const shown = options.findLast(({ chosen }) => chosen) ?? options.find(({ disabled }) => isDropDown && !disabled);
  return options.map((option) => ({ ...option, chosen: option === shown }));
}

/** The value that a browser starts from, which is not always the attribute as it was written. */
function initialValue(element: Node, type: string): string {
  if (type === 'textarea') return stringValue(element);
  const value = attributeOf(element, 'value');
  if (type === 'checkbox' || type === 'radio') return value ?? 'on';
  if (type === 'color') return /^#[\da-f]{6}$/i.test(value ?? '') ? value!.toLowerCase() : '#000000';
  if (type === 'range' && !value) {
    const [least, most] = [Number(attributeOf(element, 'min') ?? 0), Number(attributeOf(element, 'max') ?? 100)];
    const step = Number(attributeOf(element, 'step')) || 1;
    return String(least + Math.round((most - least) / 2 / step) * step);
  }
  if (value === undefined || type === 'file') return '';
  if (type === 'hidden' || type === 'submit') return value;
  const oneLine = value.replaceAll(/[\r\n]/g, '');
  return type === 'email' || type === 'url' ? oneLine.trim() : oneLine;
}

function describe(element: Node): Control {
  const type = typeOf(element);
  const value = initialValue(element, type);
  const control: Control = {
    element,
    name: attributeOf(element, 'name') ?? '',
    type,
    value,
    disabled: isDisabled(element),
  };
  if (type === 'select') control.choices = optionsOf(element);
  if (type === 'checkbox' || type === 'radio') {
    control.choices = [{ value, label: value, chosen: hasAttribute(element, 'checked'), disabled: false }];
  }
  return control;
}

/** A form's controls in document order, wherever in the page they stand. */
export function controlsOf(form: Node): Control[] {
  const root = form.tree.document;
  const id = attributeOf(form, 'id');
  const ownsId = id !== undefined && elementsWith(root, 'id', (value) => value === id)[0] === form;
  const unused = new Set(selectCss(root, 'template *, datalist *'));
  const controls = selectCss(root, 'input, button, select, textarea')
    .filter((element) => {
      const named = attributeOf(element, 'form');
      return !unused.has(element) && (named === undefined ? ownerOf(element) === form : ownsId && named === id);
    })
    .map(describe);
  // Of several checked radio buttons in a group, the last stays checked.
  const settled = new Set<string>();
  for (const { type, name, choices } of controls.toReversed()) {
    if (type !== 'radio' || !choices![0]!.chosen) continue;
    choices![0]!.chosen = !settled.has(name);
    settled.add(name);
  }
  return controls;
}
