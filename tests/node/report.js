// Opens a report in Chromium, uses it, and prints what it showed: report.js CHROMIUM PAGE
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath: process.argv[2], args });
const page = await browser.newPage(), seen = { errors: [], requests: [] };
page.on("pageerror", (error) => seen.errors.push(error.message));
page.on("request", (request) => seen.requests.push(request.url().split(":")[0]));
await page.goto(pathToFileURL(process.argv[3]).href);
const paths = () => page.locator("td.path").allTextContents();
seen.bySize = await paths();
seen.thumbnails = await page.$$eval("img", (images) => images.map((image) => image.naturalWidth));
seen.tiles = await page.$$eval("#treemap div", (tiles) => tiles.map((tile) => tile.title));
seen.grown = await page.locator("#grown li").allTextContents();
seen.totals = await page.locator("#totals div").allTextContents();
await page.click("th[data-key=path] button");
seen.byPath = await paths();
await page.fill("#search", "BC7 brick");
seen.searched = await paths();
seen.title = await page.title();
await browser.close();
console.log(JSON.stringify(seen));
