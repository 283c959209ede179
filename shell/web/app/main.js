import '/client/elements.js';
import { BASE } from '/client/ui/theme.js';
import { takeFromAddress } from './settings.js';
import { Shell } from './shell.js';
import { PanelElement } from './views/panel.js';
import { TimelineElement } from './views/timeline.js';

document.adoptedStyleSheets = [BASE];
customElements.define('shell-panel', PanelElement);
customElements.define('shell-timeline', TimelineElement);
takeFromAddress();
new Shell().start();
