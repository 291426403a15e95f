export { autorun, observable } from 'mobx';
export { createElement, StrictMode, useEffect } from 'react';
export { flushSync } from 'react-dom';
export { createRoot } from 'react-dom/client';
export { reactive, watch, watchSyncEffect } from 'vue';
export { create } from 'zustand';
export { installEdgeResources } from '../../../demo/edge-resources.ts';
