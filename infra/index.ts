export { Dragline, type DraglineProps } from './dragline.ts';
export { addDraglineStack } from './stack.ts';
