export const archiveSettings = {};
