// tuf-js, as its client reads metadata and as `Metadata.sign` writes it.
const { Metadata } = require("@tufjs/models");

exports.adapter = {
  hello: () => ({ name: "tuf-js", can: ["emit", "canonical"], reusable: true }),
  check({ text }) {
    try {
      const metadata = Metadata.fromJSON("targets", JSON.parse(text));
      const emitted = JSON.stringify(metadata);
      let canonical;
      metadata.sign((bytes) => ({ keyID: (canonical = bytes.toString()) }));
      return { accepted: true, emitted, canonical };
    } catch (error) {
      return { accepted: false, reason: error.message }; // it refuses by TypeError, too
    }
  },
};
