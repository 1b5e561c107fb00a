export const recrawlSettings = {};
