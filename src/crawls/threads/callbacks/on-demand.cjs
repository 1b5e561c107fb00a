// Few crawls come to need the parser. It is needed synchronously, which only CommonJS offers.

/** @returns {unknown} */
exports.loadAcorn = () => require('acorn');
