#!/usr/bin/env node
// The build copies this file to inventory.js. Ansible runs an inventory with no arguments but its own.
"use strict";
process.argv.splice(2, 0, "inventory");
require("./cli.js");
