/** What the hook says of a sound form that the runtime passes over. The page may be at no fault. */
export const FORM_UNLISTED =
  'The runtime does not list this form. It may have no form tools, or this frame may need allow="tools".';
