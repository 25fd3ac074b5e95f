// Each cause of the matrix, with the JavaScript library alone. Prints the codes that still show.
import Ajv from "ajv";

const text = "9007199254740993";
const value = JSON.parse(text);
if (new Ajv().validate({ type: "integer" }, value) && JSON.stringify(value) !== text) {
  console.log("ajv: number-through-float");
}
