export { findingKey, subjectIn } from '../model/findings.ts';
