export const renderSettings = {};
