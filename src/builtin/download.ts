import { defineSpider } from '../spider/spider.ts';

/** Stores its seeds, which are pictures or other files. The downloads feature takes the place of its `parse`. */
export default defineSpider({ name: 'download', parse() {} });
