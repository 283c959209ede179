// Offshoot needs no setting here: Vite finds its WebAssembly and copies it beside the page.

import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({ plugins: [react()] });
