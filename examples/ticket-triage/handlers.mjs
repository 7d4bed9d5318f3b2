// Stands in for the helpdesk, the model and the database, so that a live run of this example needs no account:
//   boruna workflow run --live --policy policy.json --handlers handlers.mjs
const REPLIES = ["We are working on the failed payments now.", "Our engineers are looking into the checkout."];

export default {
  "net.fetch": () => "account: A-1042\nsubject: Checkout is down\nbody: Every payment has failed since 09:00.",
  "db.query": () => [{ plan: "enterprise", open_tickets: 2 }],
  // Like a real model, it does not always give the same reply.
  "llm.call": ([prompt]) => (prompt.startsWith("Is this") ? "Outage" : REPLIES[Date.now() % REPLIES.length]),
};
