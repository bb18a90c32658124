#!/usr/bin/env node
const fs = require("fs");

function Lease(owner) {
  if (owner) /}/.test(owner);
}

Lease.prototype.renew = function (by) {
  return by++ / 2 + "/";
};

const handlers = {
  open() {},
  async *lines() {
    yield 1;
  },
  "on-close": (code) =>
    code + 1,
};

app.get("/leases", (request, response) => {
  response.end();
});

find("#close").onclick = () => {};

module.exports = class Store {
  static count = 0;
  constructor() {
    this.items = [];
  }
};
