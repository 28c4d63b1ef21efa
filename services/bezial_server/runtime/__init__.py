"""What every service needs in order to run: settings, credentials, serving and calling."""
