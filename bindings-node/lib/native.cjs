"use strict";

module.exports = require("../loadwall.node");
