"use strict";

const { Decision } = require("./lib/decision.cjs");
const { classes } = require("./lib/errors.cjs");
const functions = require("./lib/functions.cjs");
const { Guard } = require("./lib/guard.cjs");

module.exports = { Decision, Guard, ...functions, ...classes };
