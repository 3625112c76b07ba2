"use strict";

// Checks arguments on the way in, and gives results JavaScript's names on the way out.

const { fileURLToPath } = require("node:url");

const { toDecision } = require("./decision.cjs");

const NO_OPTIONS = Object.freeze({});

/** @param {unknown} value */
function typeOf(value) {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} type One type, or several joined by " or ".
 */
function requireType(name, value, type) {
  const found = typeOf(value);
  if (found !== type && !type.split(" or ").includes(found)) {
    throw new TypeError(`${name} must be of type ${type}, not ${found}`);
  }
}

/**
 * A misspelt option must not pass for a default.
 * @template {object} T
 * @param {T | undefined} options
 * @param {Record<string, string>} types
 * @returns {Partial<T>}
 */
function checked(options, types) {
  if (options === undefined) return NO_OPTIONS;
  requireType("options", options, "object");
  for (const name of Object.keys(options)) {
    if (!Object.hasOwn(types, name)) {
      throw new TypeError(`unknown option ${JSON.stringify(name)}: use ${Object.keys(types).join(", ")}`);
    }
  }
  for (const name in types) {
    const value = Reflect.get(options, name);
    if (value !== undefined) requireType(name, value, types[name]);
  }
  return options;
}

/**
 * Node would replace a lone surrogate on the way in, and so have us judge text other than the caller's.
 * @param {unknown} value
 */
function hasLoneSurrogate(value) {
  return typeof value === "string" && !value.isWellFormed();
}

/**
 * For text from a model, which is refused where the caller's own would throw. Null stands for a lone surrogate.
 * @param {string} name
 * @param {string} text
 */
function textOrNull(name, text) {
  requireType(name, text, "string");
  return text.isWellFormed() ? text : null;
}

/**
 * @template T
 * @param {T | URL} value
 */
function pathOr(value) {
  return value instanceof URL ? fileURLToPath(value) : value;
}

/**
 * Like JSON.stringify, but throws for what that would drop or change without a word, such as a Map.
 * @param {unknown} value
 */
function encode(value) {
  return JSON.stringify(value, (key, item) => {
    if (hasLoneSurrogate(key) || hasLoneSurrogate(item)) {
      throw new TypeError(`${key.toWellFormed() || "the text"} must be valid Unicode, with no lone surrogate`);
    }
    const kind = Object.prototype.toString.call(item).slice("[object ".length, -1);
    if (/^(Object|Array|String|Boolean|Null|Undefined)$/.test(kind) || Number.isFinite(item)) return item;
    throw new TypeError(`${key || "the value"} must be plain JSON data, not ${kind === "Number" ? item : kind}`);
  });
}

/**
 * Renames a result's own keys. What lies deeper may be the user's data, and is left alone.
 * @param {Record<string, unknown>} result
 * @returns {any}
 */
function camelCased(result) {
  /** @type {(key: string) => string} */
  const rename = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [rename(key), value]));
}

/**
 * @param {any} json
 * @returns {import("../index.js").Outcome}
 */
function toOutcome(json) {
  return { ...camelCased(json), decision: toDecision(json.decision), setAside: json.set_aside.map(camelCased) };
}

module.exports = { camelCased, checked, encode, hasLoneSurrogate, pathOr, requireType, textOrNull, toOutcome };
