import { render } from "preact";
import { App } from "./App";
import { keepChordsOutOfText } from "./controls/keys";
import { connect } from "./host";
import { warmUpHighlighting } from "./markdown/highlight";

render(<App />, document.body);
connect();
keepChordsOutOfText();
warmUpHighlighting();
