import './styles/theme.css';
import './styles/base.css';
import './styles/layout.css';
import { render } from 'preact';
import { App } from './shell/app.tsx';
import { followTheme } from './shell/devtools-host.ts';
import { startAuditAfterPaint } from './views/audit/audit-store.ts';

followTheme();
render(<App />, document.body);
startAuditAfterPaint();
