import { render } from "preact";
import { App } from "./App";
import { connect } from "./host";
import { warmUpHighlighting } from "./markdown/highlight";

render(<App />, document.body);
connect();
warmUpHighlighting();
