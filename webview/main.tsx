import { render } from "preact";
import { App } from "./App";
import { connect } from "./host";

render(<App />, document.body);
connect();
