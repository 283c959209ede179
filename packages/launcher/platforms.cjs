// The platforms that have a package with the binary, and the names of those packages.

const PLATFORMS = ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64', 'win32-arm64', 'win32-x64'];
const PLATFORM = `${process.platform}-${process.arch}`;
const BINARY_NAME = process.platform === 'win32' ? 'offshoot.exe' : 'offshoot';

/** @param {string} platform */
function packageOf(platform) {
  return `@offshoot/${platform}`;
}

module.exports = { BINARY_NAME, PLATFORM, PLATFORMS, packageOf };
