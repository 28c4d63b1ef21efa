"""Rules and vocabulary that the services share. Nothing here imports gRPC or a driver."""
