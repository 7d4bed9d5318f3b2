export { shorten } from "../vm/convert/shorten";
