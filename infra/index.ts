export { Dragline, type DraglineProps } from './dragline.ts';
