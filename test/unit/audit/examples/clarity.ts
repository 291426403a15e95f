const says = (description) => (page) => page.tool({ description });
const named = (name, annotations?) => (page) => page.tool({ name, annotations });
const two = (tools) => (page) =>
  Object.entries(tools).forEach(([name, description]) => page.tool({ name, description }));

export const CLARITY_EXAMPLES = {
  'description-vague': {
    fails: { '"Gets data."': says('Gets data.'), TODO: says('TODO'), stuff: says('This tool does some stuff') },
    passes: {
      'short, with its object': says('Gets the cart.'),
      'one telling verb': says('Undo.'),
      'another language': says('カートを返す'),
      'missing, which is another rule’s': says(''),
    },
  },
  'tools-synonymous': {
    fails: {
      '"close" is described as "Modify': two({ assign: 'Update a ticket.', close: 'Modify a ticket.' }),
      'named "modifyTicket"': two({ update_ticket: 'Sets its title.', modifyTicket: 'Sets any of its fields.' }),
    },
    passes: {
      opposites: two({ open: 'Open a ticket.', close: 'Close a ticket.' }),
      'other objects': two({ update_ticket: 'Update a ticket.', modify_user: 'Modify a user.' }),
      'one and many': two({ find_order: 'Gives one order, by its id.', search_orders: 'Lists matching orders.' }),
      'the same words, which is another rule’s': two({ one: 'Update a ticket.', other: 'Update the ticket.' }),
    },
  },
  'delete-unmarked': {
    fails: { '"delete"': named('delete_ticket'), '"purge"': named('cache.purgeAll', { readOnlyHint: false }) },
    passes: {
      marked: named('delete_ticket', { consequentialHint: true }),
      'marked as harmless': named('delete_draft', { destructiveHint: false }),
      'about deleting': named('undo_delete'),
      'another word': named('list_deleted'),
      'easily put back': named('cart.remove'),
    },
  },
};
