// Verid over HTTP in Node. /right uses the example SDK; /floats writes amounts back as numbers.
const http = require("node:http");
const sdk = require("../../../examples/verid_sdk.js");

const asNumber = (_, value) => (value?.type === "amount" ? { ...value, value: +value.value } : value);

const server = http.createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    let status = 200;
    let body;
    try {
      const data = sdk.parse(Buffer.concat(chunks).toString());
      body = JSON.stringify({ data }, request.url === "/floats" ? asNumber : undefined);
    } catch (error) {
      status = error instanceof sdk.RefusedError ? 400 : 500;
      body = JSON.stringify({ error: error.message });
    }
    response.writeHead(status, { "Content-Type": "application/json" }).end(body);
  });
});
server.listen(0, "127.0.0.1", () => console.error(`http://127.0.0.1:${server.address().port}`));
