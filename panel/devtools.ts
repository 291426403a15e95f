import browser from 'webextension-polyfill';
import { Session } from '../src/engine/session/session.ts';
import { ExtensionHost } from './extension/extension-host.ts';
import { offerSession } from './extension/handover.ts';
import { watchOriginsInUse } from './extension/origins.ts';
import { loadSettings, onSettingsSaved } from './extension/storage.ts';

// This page lives as long as DevTools does, so recording starts before the tab is first clicked.
const session = new Session(new ExtensionHost(), await loadSettings());
watchOriginsInUse(session);
// A rule is muted everywhere. With a stale list, the next mute here would undo those made in another window.
onSettingsSaved(({ mutedRules }) => session.configure({ mutedRules }));
const panel = await browser.devtools.panels.create('WebMCP', '', 'panel/panel.html');
panel.onShown.addListener((shown) => offerSession(shown, session));
