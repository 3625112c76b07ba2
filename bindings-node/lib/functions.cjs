"use strict";

// What needs no guard.

const { invoke } = require("./errors.cjs");
const native = require("./native.cjs");
const { camelCased, checked, encode, requireType, textOrNull } = require("./values.cjs");

/** @import * as api from "../index.js" */

const FILTER = { kind: "string", verdict: "string", rule: "string", tool: "string", trace: "string", since: "object" };

class Contract {
  #terms;

  /** @param {api.ContractTerms} terms */
  constructor(terms) {
    requireType("terms", terms, "object");
    this.#terms = encode(terms);
    // Faulty terms throw here, and not at the first return.
    this.describe();
  }

  /** @type {api.Contract["validate"]} */
  validate(text, manifests = {}) {
    return invoke(native, "validate", { contract: this, text: textOrNull("text", text), manifests });
  }

  /** @type {api.Contract["describe"]} */
  describe(manifests = {}) {
    return invoke(native, "describe", { contract: this, manifests });
  }

  toJSON() {
    return JSON.parse(this.#terms);
  }
}

/** @type {typeof api.wrapUntrusted} */
function wrapUntrusted(source, text) {
  return invoke(native, "wrapUntrusted", { source, text });
}

/** @type {typeof api.scanUntrusted} */
function scanUntrusted(text) {
  return invoke(native, "scanUntrusted", { text });
}

/** @type {typeof api.cleanMcpTool} */
function cleanMcpTool(tool, options) {
  const { maxCharacters } = checked(options, { maxCharacters: "number" });
  return invoke(native, "cleanMcpTool", { tool, maxCharacters });
}

/** @type {typeof api.verifyAudit} */
function verifyAudit(path, options) {
  const { head } = checked(options, { head: "string" });
  return camelCased(invoke(native, "verifyAudit", { path, head }));
}

/** @type {typeof api.readAudit} */
function readAudit(path, options) {
  const { since, ...filter } = checked(options, FILTER);
  return invoke(native, "readAudit", { path, filter: { ...filter, since: since?.getTime() } });
}

module.exports = { Contract, cleanMcpTool, readAudit, scanUntrusted, verifyAudit, wrapUntrusted };
