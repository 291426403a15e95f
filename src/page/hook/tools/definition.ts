import { DEFINITION_SIZE, limitList } from '../../../events/limits.ts';
import type { Snapshot } from '../../../events/values.ts';
import { type Foreign, guard, hasMethod, isObject, peek } from '../guard.ts';
import { callOriginal } from '../intercept.ts';
import { getOwnPropertyDescriptor, parse, stringify } from '../natives.ts';
import { holdsPageCode, limitText, snapshot } from '../snapshot.ts';

const SIDES = { inputSchema: 'input', outputSchema: 'output' } as const;

/** A Standard Schema, such as Zod's, or an object of them. Some runtimes take these and convert them. */
function isFromLibrary(schema: unknown): boolean {
  const isStandard = (value: unknown): boolean => hasMethod(peek(value, '~standard'), 'validate');
  return isObject(schema) && (isStandard(schema) || guard(() => Object.values(schema).some(isStandard)) === true);
}

export function hasLibrarySchema(descriptor: unknown): boolean {
  return Object.keys(SIDES).some((key) => isFromLibrary(peek(descriptor, key)));
}

function schemaOf(descriptor: unknown, key: keyof typeof SIDES, listed: unknown): unknown {
  const schema = peek(descriptor, key);
  if (typeof schema === 'string') return guard((): unknown => parse(schema)) ?? schema;
  if (!listed || !isFromLibrary(schema)) return schema;
  const converter = peek(peek(schema, '~standard'), 'jsonSchema');
  const convert = (): unknown =>
    isObject(converter) && callOriginal(converter, SIDES[key], { target: 'draft-2020-12' });
  return peek(listed, key) ?? (guard(convert) || schema);
}

const MEMBERS = ['name', 'title', 'description', 'annotations', 'inputSchema', 'outputSchema'];

/** A member that page code has a hand in is turned into data, so that the code does not run again for the runtime. */
function asData(member: unknown): unknown {
  if (!isObject(member) || isFromLibrary(member) || !holdsPageCode(member, DEFINITION_SIZE)) return member;
  return guard((): unknown => parse(stringify(member))) ?? member;
}

/** Reads a descriptor once, for both us and the runtime. A polyfill may keep a schema and ask it again, so it gets the real one. */
export function readMembers(descriptor: unknown, isNative: boolean): Map<string, unknown> {
  const members = new Map<string, unknown>();
  // A getter that throws is left to throw for the runtime.
  for (const key of MEMBERS) guard(() => members.set(key, (descriptor as Foreign)[key]));
  if (isNative) for (const [key, member] of members) members.set(key, asData(member));
  return members;
}

/**
 * Reads each member by name, since a runtime's tool object may keep them on its prototype.
 * Given the runtime's `listed` entry, a library's schema is replaced by the JSON Schema that agents get.
 */
export function defineFrom(descriptor: unknown, listed?: unknown): Snapshot {
  const members = {
    title: peek(descriptor, 'title') || undefined,
    description: peek(descriptor, 'description'),
    annotations: peek(descriptor, 'annotations'),
    inputSchema: schemaOf(descriptor, 'inputSchema', listed),
    outputSchema: schemaOf(descriptor, 'outputSchema', listed),
  };
  const given = Object.entries(members).filter(([, value]) => value !== undefined && value !== null);
  return snapshot(Object.fromEntries(given), DEFINITION_SIZE);
}

/** A registration's `exposedTo`. A getter is left for the runtime alone to run. */
export function originsIn(options: unknown): string[] | undefined {
  const origins: unknown = isObject(options) ? getOwnPropertyDescriptor(options, 'exposedTo')?.value : undefined;
  const given: unknown[] = Array.isArray(origins) ? origins : [];
  const named = given.filter((origin) => typeof origin === 'string' || origin instanceof URL);
  return limitList(named.map((origin) => limitText(String(origin))));
}
