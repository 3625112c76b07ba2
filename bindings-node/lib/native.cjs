"use strict";

try {
  module.exports = require("../loadwall.node");
} catch (cause) {
  const advice = "install it with its prepare script allowed and Rust on PATH, or from a tarball for this platform";
  throw new Error(`Loadwall's native module cannot be loaded: ${advice}`, { cause });
}
