// The entry point of the web shell, the page that `offshoot serve` shows. It registers the custom elements and starts
// the application.

import '/client/elements.js';
import { baseSheet } from '/client/ui/theme.js';
import { importSettingsFromUrl } from './settings.js';
import { Shell } from './shell.js';
import { UsageChartElement } from './usage/chart.js';
import { ExportElement } from './views/export-menu.js';
import { FilesElement } from './views/files.js';
import { PanelElement } from './views/panel.js';
import { SearchElement } from './views/search.js';
import { TimelineElement } from './views/timeline.js';
import { UsageElement } from './views/usage.js';

document.adoptedStyleSheets = [baseSheet()];
customElements.define('shell-export', ExportElement);
customElements.define('shell-files', FilesElement);
customElements.define('shell-panel', PanelElement);
customElements.define('shell-search', SearchElement);
customElements.define('shell-timeline', TimelineElement);
customElements.define('shell-usage', UsageElement);
customElements.define('shell-usage-chart', UsageChartElement);
new Shell(importSettingsFromUrl()).start();
