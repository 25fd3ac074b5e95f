// Each finding of the matrix, with the JavaScript library alone. Prints those that still show.
import Ajv from "ajv";

const text = "9007199254740993";
const value = JSON.parse(text);
if (new Ajv().validate({ type: "integer" }, value) && JSON.stringify(value) !== text) {
  console.log("ajv: a number passes through binary floating point");
}
