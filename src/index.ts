// What `import 'dragline'` gives a spider. The features come too, since a spider may give their settings.
import './features/index.ts';

export type { Middleware } from './spider/middleware.ts';
export type { ExtractedContent, Image, Link, LinkRules, Page, SpiderContext } from './spider/context.ts';
export type { ImageRole } from './spider/html/images/role-names.ts';
export type { Contract } from './spider/contracts.ts';
export type { Failure, Spider } from './spider/definition.ts';
export type { Extension } from './spider/extensions.ts';
export type { Item } from './spider/items/item.ts';
export type { Checks } from './spider/items/checks.ts';
export type { Logger } from './spider/logger.ts';
export type { Login } from './spider/login.ts';
export type { ItemContext, Pipeline } from './spider/items/pipeline.ts';
export { definePipelines } from './spider/items/typed-steps.ts';
export type { RenderOptions, Tab } from './spider/request/rendering.ts';
export type { RequestOptions } from './spider/request/options.ts';
export type { Request } from './spider/request/request.ts';
export { defineRuleSpider, type Rule } from './spider/rule-spider.ts';
export { secret } from './spider/request/secret.ts';
export type { Selection } from './spider/html/select/types.ts';
export type { Settings } from './spider/settings/index.ts';
export { defineSitemapSpider } from './spider/sitemaps/spider.ts';
export type { SitemapEntry } from './spider/sitemaps/read.ts';
export { defineSpider } from './spider/spider.ts';
export type { Statistics } from './spider/statistics.ts';
export type { Store } from './spider/store.ts';
