import browser from 'webextension-polyfill';
import { offerSession } from './session/handover.ts';
import { Session } from './session/session.ts';
import { loadSettings } from './session/settings.ts';

// This page lives as long as DevTools does, so recording starts before the tab is first clicked.
const session = new Session(await loadSettings());
const panel = await browser.devtools.panels.create('WebMCP', '', 'panel/panel.html');
panel.onShown.addListener((shown) => offerSession(shown, session));
