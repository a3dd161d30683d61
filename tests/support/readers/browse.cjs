// Serves the working folder on loopback, and takes a screenshot of its page at each time that it is given.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

async function main(browserPath, times) {
  const server = http.createServer((request, response) => {
    const file = path.join(".", path.normalize(request.url.split("?")[0]));
    response.setHeader("Content-Type", /\.m?js$/.test(file) ? "text/javascript" : file.endsWith(".html") ? "text/html" : "application/octet-stream");
    fs.readFile(file, (missing, bytes) => response.writeHead(missing && file !== "favicon.ico" ? 404 : 200).end(bytes));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const browser = await chromium.launch({ executablePath: browserPath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 960, height: 720 } });
    const result = { errors: [], drawn: [] };
    page.on("pageerror", (error) => console.error(error.message));
    page.on("console", (message) => message.type() === "error" && result.errors.push(message.text()));
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html?seconds=0`);
    await page.waitForFunction("window.show !== undefined", null, { timeout: 180000 });
    for (const time of times) {
      result.drawn.push(await page.evaluate(`window.show(${time})`));
      await page.screenshot({ path: `${time}.png`, timeout: 180000 });
    }
    console.log(JSON.stringify(result));
  } finally {
    await browser.close();
    server.close();
  }
}

main(process.argv[2], process.argv.slice(3));
