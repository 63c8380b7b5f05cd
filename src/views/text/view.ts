export { messageView as textView } from "./messages.ts";
