"""`phoenix`, less its gRPC listener, which cannot be kept to loopback."""

from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main


async def do_not_listen(_server):
    pass


if __name__ == "__main__":
    GrpcServer.__aenter__ = do_not_listen
    main()
