"""The launcher behind `twite up`: it installs, starts and supervises all that Twite runs on."""
