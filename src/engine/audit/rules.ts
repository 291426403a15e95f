import { RESOURCE_FINDINGS } from '../resources/finding-guide.ts';
import { CALL_RULES } from './rules/calls.ts';
import { DESCRIPTION_RULES } from './rules/descriptions.ts';
import { HINT_RULES } from './rules/hints.ts';
import { MESSAGE_RULES } from './rules/messages.ts';
import { ORIGIN_TRIAL_RULES } from './rules/origin-trial.ts';
import { OUTCOME_RULES } from './rules/outcomes.ts';
import { REGISTRATION_RULES } from './rules/registrations.ts';
import { REQUEST_RULES } from './rules/requests.ts';
import { SCHEMA_RULES } from './rules/schemas.ts';
import { SECRET_RULES } from './rules/secrets.ts';
import { compareSeverities, type Rule, type RulesById } from './types.ts';

const DEFINITIONS: RulesById = {
  ...ORIGIN_TRIAL_RULES,
  ...OUTCOME_RULES,
  ...REGISTRATION_RULES,
  ...SCHEMA_RULES,
  // The model raises these as it folds, since they rest on causes.
  ...RESOURCE_FINDINGS,
  ...REQUEST_RULES,
  ...CALL_RULES,
  ...SECRET_RULES,
  ...MESSAGE_RULES,
  ...HINT_RULES,
  ...DESCRIPTION_RULES,
};

/** Every rule, gravest first. Findings are listed in this order. */
export const RULES = Object.entries(DEFINITIONS)
  .map(([id, rule]): Rule => ({ id, basis: 'advice', ...rule }))
  .sort(compareSeverities);
