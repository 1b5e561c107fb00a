import { join, resolve } from 'node:path';
import { PROGRAM } from '../program.ts';
import { installColly, installCrawlee, installScrapy, installSpider, PEERS, VERSIONS } from './install.ts';

/** What every crawler is told. It runs in an empty folder. */
export interface Job {
  spider: 'shop' | 'site' | 'pages';
  /** A URL or, for `pages`, a file of them. */
  start: string;
  /** No link to another host is followed. */
  hosts: string[];
  /** The selector of the links to follow. */
  links: string;
  concurrency: number;
  perHost: number;
  /** The JSON Lines file to write. */
  output: string;
}

export type CommandFor = (job: Job) => string[];

export interface Crawler {
  label: string;
  /** Without this it can do any job. */
  canDo?(job: Pick<Job, 'spider' | 'hosts'>): boolean;
  /** Installs the crawler if need be. */
  prepare(): CommandFor;
}

const settings = (values: Record<string, number>): string[] =>
  Object.entries(values).flatMap(([name, value]) => ['-s', `${name}=${value}`]);

export const draglineCommand: CommandFor = ({ spider, start, concurrency, perHost, output }) => [
  process.execPath,
  PROGRAM,
  'crawl',
  ...{
    shop: [resolve('bench/shop.ts'), '-a', `start=${start}`],
    site: [start],
    pages: [resolve('bench/pages.ts'), '--file', start],
  }[spider],
  ...settings({ concurrency, perHostConcurrency: perHost }),
  '-o',
  output,
];

export const CRAWLERS = {
  dragline: { label: 'Dragline', prepare: () => draglineCommand },
  scrapy: {
    label: `Scrapy ${VERSIONS.scrapy}`,
    prepare() {
      const runspider = [installScrapy(), '-B', '-m', 'scrapy', 'runspider', join(PEERS, 'scrapy_spider.py')];
      return (job) => [
        ...runspider,
        ...settings({ CONCURRENT_REQUESTS: job.concurrency, CONCURRENT_REQUESTS_PER_DOMAIN: job.perHost }),
        '-a',
        `job=${JSON.stringify(job)}`,
        '-O',
        job.output,
      ];
    },
  },
  crawlee: {
    label: `Crawlee ${VERSIONS.crawlee}`,
    canDo: ({ spider }) => spider !== 'pages',
    prepare() {
      const home = installCrawlee();
      return (job) => [process.execPath, join(PEERS, 'crawlee.mjs'), JSON.stringify(job), home];
    },
  },
  colly: {
    label: `colly ${VERSIONS.colly}`,
    prepare() {
      const program = installColly();
      return (job) => [program, JSON.stringify(job)];
    },
  },
  spider: {
    label: `spider ${VERSIONS.spider}`,
    canDo: ({ spider, hosts }) => spider === 'shop' && hosts.length === 1,
    prepare() {
      const program = installSpider();
      return (job) => [program, JSON.stringify(job)];
    },
  },
  bare: {
    label: 'Bare Node loop',
    canDo: ({ spider }) => spider !== 'pages',
    prepare: () => (job) => [process.execPath, join(PEERS, 'bare-loop.mjs'), JSON.stringify(job)],
  },
} satisfies Record<string, Crawler>;
