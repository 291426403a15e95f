import { Option } from 'commander';
import { markdownOf } from './report-markdown.ts';
import { textOf } from './report-text.ts';
import type { Report } from './report-types.ts';
import { paint, print } from './terminal.ts';

export type * from './report-types.ts';

const FORMATS = ['text', 'json', 'junit', 'markdown'] as const;
export type Format = (typeof FORMATS)[number];

export function formatOption(formats: readonly Format[] = FORMATS): Option {
  return new Option('--format <format>', 'the kind of report').choices(formats).default('text');
}

/** Prints `data` for JSON, and draws every other format from `report`. */
export async function printReport(format: Format, report: Report, data: object): Promise<void> {
  switch (format) {
    case 'text':
      return print(textOf(report, paint));
    case 'json': {
      // JSON leaves these as they are, and a terminal would obey them.
      const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
      return print(
        JSON.stringify({ version: 1, ...data }, null, 2).replace(/[\u007f-\u009f\p{Bidi_Control}]/gu, escape),
      );
    }
    case 'junit':
      return print((await import('./report-junit.ts')).junitOf(report));
    case 'markdown':
      return print(markdownOf(report));
  }
}
