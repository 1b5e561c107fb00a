export type { Link, LinkRules, Page, SpiderContext } from './spider/context.ts';
export type { Failure, Item, Spider } from './spider/definition.ts';
export type { Logger } from './spider/logger.ts';
export type { RequestOptions } from './spider/request-options.ts';
export type { Request } from './spider/request.ts';
export { secret } from './spider/secret.ts';
export type { Selection } from './spider/select/types.ts';
export type { Settings } from './spider/settings/index.ts';
export { defineSpider } from './spider/spider.ts';
