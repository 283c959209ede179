import '/client/elements.js';
import { BASE_SHEET } from '/client/ui/theme.js';
import { importSettingsFromUrl } from './settings.js';
import { Shell } from './shell.js';
import { PanelElement } from './views/panel.js';
import { TimelineElement } from './views/timeline.js';

document.adoptedStyleSheets = [BASE_SHEET];
customElements.define('shell-panel', PanelElement);
customElements.define('shell-timeline', TimelineElement);
importSettingsFromUrl();
new Shell().start();
