import { App } from 'aws-cdk-lib';
import { addDraglineStack } from './stack.ts';

addDraglineStack(new App());
