// The JavaScript SDK, as it reads and writes a structured HTTP message.
const { HTTP } = require("cloudevents");

const headers = { "content-type": "application/cloudevents+json" };

exports.adapter = {
  hello: () => ({ name: "sdk-javascript", can: ["emit"], reusable: true }),
  check({ text }) {
    let event;
    try {
      event = HTTP.toEvent({ headers, body: text });
      // Receiving does not validate. This throws, or gives false for another version.
      if (!event.validate()) return { accepted: false, reason: "another specversion" };
    } catch (error) {
      return { accepted: false, reason: error.message };
    }
    return { accepted: true, emitted: HTTP.structured(event).body };
  },
};
