// The entry point of the web shell, the page that `offshoot serve` shows. It registers the custom elements and starts
// the application.

import '/client/elements.js';
import { baseSheet } from '/client/ui/theme.js';
import { importSettingsFromUrl } from './settings.js';
import { Shell } from './shell.js';
import { FilesElement } from './views/files.js';
import { PanelElement } from './views/panel.js';
import { TimelineElement } from './views/timeline.js';

document.adoptedStyleSheets = [baseSheet()];
customElements.define('shell-files', FilesElement);
customElements.define('shell-panel', PanelElement);
customElements.define('shell-timeline', TimelineElement);
new Shell(importSettingsFromUrl()).start();
