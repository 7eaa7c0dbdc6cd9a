const { Page } = require("./page");

function show() { new Page().open(); }
