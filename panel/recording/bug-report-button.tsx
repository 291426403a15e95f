import type { VNode } from 'preact';
import { version } from '../../manifest.json';
import type { Audience, ReportSubject } from '../../src/engine/recording/bug-report.ts';
import { CopyButton } from '../components/button.tsx';
import { useStore } from '../store/store.ts';

export function BugReportButton({ subject }: { subject: ReportSubject }): VNode {
  const { recording, shownLog } = useStore();
  const write = async (audience: Audience): Promise<string> => {
    const log = shownLog();
    // A recording does not say which browser it was made in.
    const browser = recording.value ? undefined : /Chrome\/\d+/.exec(navigator.userAgent)?.[0].replace('/', ' ');
    const { bugReport } = await import('../../src/engine/recording/bug-report.ts');
    return bugReport(log, subject, { 'WebMCP Lens': version, Browser: browser }, audience);
  };
  return (
    <>
      <CopyButton
        label="Copy as bug report"
        title="Markdown for a public issue, with placeholders for values as in Export for sharing"
        text={() => write('public')}
      />
      <CopyButton
        label="Copy for the team"
        title="The same bug report with its values, and with passwords, keys and tokens masked"
        text={() => write('team')}
      />
    </>
  );
}
