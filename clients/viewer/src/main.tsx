import { render } from "preact";
import { App } from "./App";
import { codeInAddress, signIn } from "./session";
import "./styles/base.css";
import "./styles/views.css";
import "./styles/document.css";

// A new link pasted into an open tab changes only the fragment, which loads nothing.
addEventListener("hashchange", () => codeInAddress() && location.reload());
signIn().finally(() => render(<App />, document.getElementById("app") as HTMLElement));
