import { expect, test } from 'vitest';
import { isSignInPage } from '../../../src/engine/calls/sign-in.ts';

const PASSWORD = '<input name="user"><input type="password">';

test.each([
  ['a password field', '/anmelden', `<form>${PASSWORD}</form>`],
  ['markup without quotes', '/', '<INPUT TYPE=password>'],
  ['a first step that asks for the name', '/start', '<input autocomplete="username webauthn">'],
  ['an OAuth request', '/authorize?response_type=code&client_id=7', undefined],
  ['a SAML request', '/sso?SAMLRequest=abc', undefined],
  ['a form that script has yet to draw', '/users/sign_in?next=/cart', '<div id="root"></div>'],
  ['a route in the fragment', '/#/login', ''],
])('%s is a sign-in page', (_, path, html) => {
  expect(isSignInPage({ url: `https://shop.test${path}`, html })).toBe(true);
});

test.each([
  ['a sign-in form in the header', '/cart', `<header>${PASSWORD}</header><h1>Cart</h1>`],
  ['a form in a closed dialog, a script or a comment', '/', `<dialog>${PASSWORD}</dialog><!-- ${PASSWORD} -->`],
  ['a change of password', '/settings', '<input type="password"><input type="password">'],
  ['a new account', '/join', '<input autocomplete="username"><input type="password" autocomplete="new-password">'],
  ['an article on the subject', '/blog/login-tips?from=/login', '<h1>Sign in faster</h1>'],
])('%s is none', (_, path, html) => {
  expect(isSignInPage({ url: `https://login.shop.test${path}`, html })).toBe(false);
});
